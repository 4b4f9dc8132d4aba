sinter_component(graph)
# Vector moves of what was just written word by word stall, and this code does little else.
target_compile_options(sinter_graph PRIVATE -fno-tree-slp-vectorize)
