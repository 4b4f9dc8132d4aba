sinter_component(tensor)
