// Ties a method of a service, as gRPC generates it, to the handler of the same name.
#pragma once

#include <type_traits>

namespace gpugraph {

// The lambdas spell the names that derive from the method's, for types that are known only later.
template <typename WithRaw, typename Requester, typename Handler>
struct Rpc {
  const char* name;
  // Its result is a pointer to a `Base` that passes this method's messages as bytes, so that the
  // router chooses the thread that parses them.
  WithRaw with_raw;
  Requester requester;
  Handler handler;
};

template <typename WithRaw, typename Requester, typename Handler>
Rpc(const char*, WithRaw, Requester, Handler) -> Rpc<WithRaw, Requester, Handler>;

// NOLINTBEGIN(bugprone-macro-parentheses): `Name` is the name of a member.
#define GG_RPC(Name)                                                      \
  ::gpugraph::Rpc {                                                       \
    #Name,                                                                \
        []<typename Generated, typename Base>(Generated*, Base*) ->       \
        typename Generated::template WithRawMethod_##Name<Base>* {        \
      return nullptr;                                                     \
    }                                                                     \
    , []<typename Service>(Service&) { return &Service::Request##Name; }, \
        []<typename Handlers>(Handlers&) { return &Handlers::Name; }      \
  }
// NOLINTEND(bugprone-macro-parentheses)

// `Generated::Service`, with each of `Rpcs` made raw.
template <typename Generated, typename... Rpcs>
struct RawService {
  using Type = typename Generated::Service;
};

template <typename Generated, typename First, typename... Rest>
struct RawService<Generated, First, Rest...> {
  using Type =
      std::remove_pointer_t<std::invoke_result_t<decltype(First::with_raw), Generated*,
                                                 typename RawService<Generated, Rest...>::Type*>>;
};

}  // namespace gpugraph
