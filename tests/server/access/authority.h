// A certificate authority that lasts for one test.
#pragma once

#include <openssl/x509.h>

#include <memory>
#include <string>

namespace gpugraph::test {

struct KeyPair {
  // In PEM.
  std::string cert;
  std::string key;
};

class Authority {
 public:
  explicit Authority(const std::string& name);

  std::string cert() const;
  // `alt_names` is such as "DNS:localhost,IP:127.0.0.1".
  KeyPair Issue(const std::string& common_name, const std::string& alt_names = "DNS:client") const;

 private:
  std::shared_ptr<EVP_PKEY> key_;
  std::shared_ptr<X509> cert_;
};

}  // namespace gpugraph::test
