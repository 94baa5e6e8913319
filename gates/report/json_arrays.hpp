// Builds JSON arrays. It includes the whole JSON library, so it is for .cpp files only.
#pragma once

#include <nlohmann/json.hpp>
#include <vector>

#include "core/base/json.hpp"

namespace acrender::gates {

// An array even when there are no items.
template <class Item, class Convert>
base::Json array_of(const std::vector<Item>& items, const Convert& convert) {
    base::Json array = base::Json::array();
    for (const Item& item : items) array.push_back(convert(item));
    return array;
}

}  // namespace acrender::gates
