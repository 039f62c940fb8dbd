#include "numerics/product.h"

#include <map>
#include <mutex>
#include <vector>

namespace mxtc {

ProductTable::ProductTable(ElementType a, ElementType b)
    : mask_(((1U << a.bits()) - 1) << 8 | ((1U << b.bits()) - 1)) {
  static std::mutex mutex;
  static std::map<std::pair<const CodeTable*, const CodeTable*>, std::vector<Product>> tables;
  const CodeTable& a_table = code_table(a);
  const CodeTable& b_table = code_table(b);
  const std::lock_guard lock(mutex);
  std::vector<Product>& products = tables[{&a_table, &b_table}];
  if (products.empty()) {
    products.resize(mask_ + 1);
    for (unsigned pair = 0; pair <= mask_; ++pair) {
      multiply(a_table[pair >> 8], b_table[pair & 0xFF], products[pair]);
    }
  }
  products_ = products.data();
}

}  // namespace mxtc
