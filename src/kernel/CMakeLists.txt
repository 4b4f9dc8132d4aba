sinter_component(kernel analysis passes)
