sinter_component(nn)
