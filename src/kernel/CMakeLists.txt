sinter_component(kernel)
