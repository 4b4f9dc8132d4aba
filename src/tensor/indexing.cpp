#include "tensor/indexing.hpp"
