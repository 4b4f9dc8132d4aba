sinter_component(fft)
