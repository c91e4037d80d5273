// The daemon's certificate, key and client authorities: always the last set that could be used.
#pragma once

#include <openssl/ssl.h>

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "server/access/memory_file.h"

namespace gpugraph {

// The paths of PEM files, or their texts. `client_ca` may be empty.
struct TlsFiles {
  std::string cert;
  std::string key;
  std::string client_ca;
};

// Thread-safe.
class ServerTls {
 public:
  explicit ServerTls(TlsFiles paths) : paths_(std::move(paths)) {}

  // It must have succeeded once before the rest is used. A failure changes nothing.
  absl::Status Load(const TlsFiles& texts);

  // For gRPC to watch. On the operator's own files, it would stop serving at a bad change.
  TlsFiles CheckedCopies() const;
  // Makes each handshake of `listener` use the set of that moment. This must outlive it.
  void Serve(SSL_CTX& listener) const;
  // Whether the certificate is for this host name.
  bool Names(absl::string_view host) const;

 private:
  struct Copies {
    MemoryFile cert;
    MemoryFile key;
    MemoryFile client_ca;
  };

  absl::Status Fill(SSL_CTX& context, const Copies& copies) const;
  std::shared_ptr<SSL_CTX> current() const;

  const TlsFiles paths_;
  mutable absl::Mutex mutex_;
  Copies copies_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<SSL_CTX> context_ ABSL_GUARDED_BY(mutex_);
};

// Empty unless the client showed a certificate that passed.
std::string VerifiedCommonName(const SSL& connection);

}  // namespace gpugraph
