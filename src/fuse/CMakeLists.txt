sinter_component(fuse)
