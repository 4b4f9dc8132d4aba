sinter_component(ops)
