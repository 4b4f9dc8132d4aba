sinter_component(support)
