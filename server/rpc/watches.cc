#include "server/rpc/watches.h"

#include <vector>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "server/records/graph_filter.h"

namespace gpugraph {
namespace {

// Changes within one period merge. A launch costs its watchers nothing.
constexpr absl::Duration kWatchPeriod = absl::Milliseconds(100);

// All graphs at one moment, by name. Streams share it.
struct Listed {
  v1::Graph graph;
  std::string bytes;
};
using Listing = std::vector<Listed>;

}  // namespace

// It walks from the listing that its reader has to a newer one, a message at a time.
class Watches::Stream : public std::enable_shared_from_this<Stream> {
 public:
  Stream(Watches& owner, Call& call, const v1::WatchGraphsRequest& request,
         v1::WatchGraphsResponse& message)
      : owner_(owner), call_(call), request_(request), message_(message) {}

  void Offer(const std::shared_ptr<const Listing>& listing) {
    absl::ReleasableMutexLock lock(&mutex_);
    if (writing_ || ended_ || listing == new_) return;
    const bool first = new_ == nullptr;
    old_ = first ? std::make_shared<Listing>() : new_;
    new_ = listing;
    old_at_ = new_at_ = 0;
    const bool write = writing_ = Compose() || first;
    lock.Release();
    if (write) Write();
  }

  void Cancel() {
    absl::ReleasableMutexLock lock(&mutex_);
    const bool finish = !std::exchange(ended_, true) && !writing_;
    lock.Release();
    if (finish) Finish();
  }

 private:
  void Write() {
    call_.Write([self = shared_from_this()](bool ok) { self->Continue(ok); });
  }

  void Continue(bool written) {
    absl::ReleasableMutexLock lock(&mutex_);
    const bool finish = ended_ |= !written;
    const bool write = writing_ = !ended_ && message_.more();
    if (write) Compose();
    lock.Release();
    if (write) Write();
    if (finish) Finish();
  }

  void Finish() {
    {
      const absl::MutexLock lock(&owner_.mutex_);
      owner_.streams_.erase(shared_from_this());
    }
    call_.Finish(absl::CancelledError());
  }

  // The next entry that matches, or null.
  const Listed* Peek(const Listing& listing, size_t& at) const {
    for (; at < listing.size(); ++at) {
      if (Matches(listing[at].graph, request_.parent(), request_.filter())) return &listing[at];
    }
    return nullptr;
  }

  // Returns whether the message says anything.
  bool Compose() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    message_.Clear();
    size_t bytes = 0;
    while (bytes < kPageBytes) {
      const Listed* was = Peek(*old_, old_at_);
      const Listed* is = Peek(*new_, new_at_);
      if (was == nullptr && is == nullptr) break;
      if (is == nullptr || (was != nullptr && was->graph.name() < is->graph.name())) {
        message_.add_removed(was->graph.name());
        bytes += was->bytes.size();
        ++old_at_;
        continue;
      }
      const bool known = was != nullptr && was->graph.name() == is->graph.name();
      if (!known || was->bytes != is->bytes) {
        *message_.add_graphs() = is->graph;
        bytes += is->bytes.size();
      }
      old_at_ += known ? 1 : 0;
      ++new_at_;
    }
    message_.set_archive_problem(owner_.registry_.ArchiveProblem(request_.parent()));
    message_.set_more(bytes >= kPageBytes);
    if (!message_.more()) old_ = nullptr;
    return bytes != 0;
  }

  Watches& owner_;
  // These last until it has ended.
  Call& call_;
  const v1::WatchGraphsRequest& request_;
  v1::WatchGraphsResponse& message_;

  absl::Mutex mutex_;
  std::shared_ptr<const Listing> old_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const Listing> new_ ABSL_GUARDED_BY(mutex_);
  size_t old_at_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t new_at_ ABSL_GUARDED_BY(mutex_) = 0;
  bool writing_ ABSL_GUARDED_BY(mutex_) = false;
  bool ended_ ABSL_GUARDED_BY(mutex_) = false;
};

Watches::~Watches() {
  {
    const absl::MutexLock lock(&mutex_);
    closed_ = true;
    opened_.Signal();
  }
  thread_.join();
}

void Watches::Open(Call& call, const v1::WatchGraphsRequest& request,
                   v1::WatchGraphsResponse& update) {
  const absl::Status parent = registry_.CheckParent(request.parent());
  if (!parent.ok()) return call.Finish(InField("parent", parent));
  absl::ReleasableMutexLock lock(&mutex_);
  if (streams_.size() >= registry_.limits().watchers) {
    return call.Finish(PastLimit(
        "The daemon is at its limit of " + Count(streams_.size(), "watcher"), "--max-watchers"));
  }
  const auto stream = std::make_shared<Stream>(*this, call, request, update);
  streams_.insert(stream);
  has_newcomer_ = true;
  opened_.Signal();
  lock.Release();
  call.OnCancel([stream] { stream->Cancel(); });
}

void Watches::Serve() {
  std::shared_ptr<const Listing> latest;
  while (true) {
    absl::ReleasableMutexLock lock(&mutex_);
    if (!has_newcomer_ && !closed_) {
      opened_.WaitWithTimeout(&mutex_, streams_.empty() ? absl::InfiniteDuration() : kWatchPeriod);
    }
    if (closed_) return;
    has_newcomer_ = false;
    const std::vector<std::shared_ptr<Stream>> streams(streams_.begin(), streams_.end());
    lock.Release();

    Listing listing;
    for (const v1::Graph& graph : registry_.ListGraphs()) {
      listing.push_back({graph, graph.SerializeAsString()});
    }
    if (latest == nullptr ||
        !std::ranges::equal(listing, *latest, {}, &Listed::bytes, &Listed::bytes)) {
      latest = std::make_shared<Listing>(std::move(listing));
    }
    for (const auto& stream : streams) stream->Offer(latest);
  }
}

}  // namespace gpugraph
