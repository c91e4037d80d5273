// Messages in an arena of their own, which makes a large one cheap to fill and to free.
#pragma once

#include <google/protobuf/arena.h>

#include <memory>

namespace gpugraph {

template <typename Message>
std::shared_ptr<Message> MakeInArena(const Message& like = Message::default_instance()) {
  google::protobuf::ArenaOptions options;
  options.start_block_size = 1 << 10;
  options.max_block_size = 1 << 20;
  auto arena = std::make_shared<google::protobuf::Arena>(options);
  auto* message = static_cast<Message*>(like.New(arena.get()));
  return {std::move(arena), message};
}

}  // namespace gpugraph
