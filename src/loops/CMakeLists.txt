sinter_component(loops)
