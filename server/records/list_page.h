// One page of a List call, over items that are sorted by name.
#pragma once

#include <string>

#include "core/base/limits.h"

namespace gpugraph {

// A page's token is the name of its last item, so items that come and go shift no others.
template <typename Request, typename Response>
class ListPage {
 public:
  ListPage(const Request& request, Response& response) : request_(request), response_(response) {}

  // Adds the item that `describe` returns, if `name` belongs on the page. False once it is full.
  template <typename Items, typename Describe>
  bool Offer(const std::string& name, Items& items, Describe&& describe) {
    if (name <= request_.page_token()) return true;
    const uint32_t count = items.size();
    if (bytes_ >= kPageBytes || (count != 0 && count == request_.page_size())) {
      response_.set_next_page_token(last_);
      return false;
    }
    bytes_ += (*items.Add() = describe()).ByteSizeLong();
    last_ = name;
    return true;
  }

 private:
  const Request& request_;
  Response& response_;
  size_t bytes_ = 0;
  std::string last_;
};

}  // namespace gpugraph
