#include "tests/server/access/authority.h"

#include <gtest/gtest.h>
#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace gpugraph::test {
namespace {

std::shared_ptr<EVP_PKEY> NewEcKey() { return {EVP_EC_gen("P-256"), EVP_PKEY_free}; }

// With no `issuer` it is its own.
std::shared_ptr<X509> NewCertificate(const std::string& name, EVP_PKEY* key, int extension,
                                     const std::string& value, X509* issuer, EVP_PKEY* signer) {
  static int serial = 0;
  std::shared_ptr<X509> cert(X509_new(), X509_free);
  X509_set_version(cert.get(), X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(cert.get()), ++serial);
  X509_gmtime_adj(X509_getm_notBefore(cert.get()), -3600);
  X509_gmtime_adj(X509_getm_notAfter(cert.get()), 3600);
  X509_set_pubkey(cert.get(), key);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(cert.get()), "CN", MBSTRING_UTF8,
                             reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
  X509_set_issuer_name(cert.get(), X509_get_subject_name(issuer == nullptr ? cert.get() : issuer));
  X509_EXTENSION* added = X509V3_EXT_conf_nid(nullptr, nullptr, extension, value.c_str());
  X509_add_ext(cert.get(), added, -1);
  X509_EXTENSION_free(added);
  EXPECT_GT(X509_sign(cert.get(), signer, EVP_sha256()), 0);
  return cert;
}

template <typename Write>
std::string AsPem(const Write& write) {
  const std::shared_ptr<BIO> memory(BIO_new(BIO_s_mem()), BIO_free);
  EXPECT_EQ(write(memory.get()), 1);
  std::string text(BIO_pending(memory.get()), '\0');
  BIO_read(memory.get(), text.data(), text.size());
  return text;
}

}  // namespace

Authority::Authority(const std::string& name)
    : key_(NewEcKey()),
      cert_(NewCertificate(name, key_.get(), NID_basic_constraints, "critical,CA:TRUE", nullptr,
                           key_.get())) {}

std::string Authority::cert() const {
  return AsPem([&](BIO* out) { return PEM_write_bio_X509(out, cert_.get()); });
}

KeyPair Authority::Issue(const std::string& common_name, const std::string& alt_names) const {
  const auto key = NewEcKey();
  const auto cert = NewCertificate(common_name, key.get(), NID_subject_alt_name, alt_names,
                                   cert_.get(), key_.get());
  return {AsPem([&](BIO* out) { return PEM_write_bio_X509(out, cert.get()); }),
          AsPem([&](BIO* out) {
            return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

}  // namespace gpugraph::test
