sinter_component(procedure)
