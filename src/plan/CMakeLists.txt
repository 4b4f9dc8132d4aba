sinter_component(plan)
