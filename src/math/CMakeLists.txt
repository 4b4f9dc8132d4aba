sinter_component(math)
