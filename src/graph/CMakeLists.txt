sinter_component(graph)
