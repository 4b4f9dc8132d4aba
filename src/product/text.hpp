// A product as `explain` shows it.
#pragma once

#include <functional>
#include <string>

#include "product/product.hpp"

namespace sinter::product {

/// One line.
std::string to_text(const Product& product,
                    const std::function<std::string(int)>& name_of_argument);

}  // namespace sinter::product
