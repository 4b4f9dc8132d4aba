sinter_component(linalg)
