sinter_component(problem)
