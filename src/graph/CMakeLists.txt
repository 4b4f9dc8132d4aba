# Each folder depends only on those before it, and on graph.hpp.
sinter_component(graph sync storage evaluate write build api)
# Vector moves of what was just written word by word stall, and this code does little else.
target_compile_options(sinter_graph PRIVATE -fno-tree-slp-vectorize)
