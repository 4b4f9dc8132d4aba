sinter_component(rules)
