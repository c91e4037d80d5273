#include "server/access/server_tls.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gpugraph {
namespace {

absl::Status Unusable(const std::string& path, absl::string_view wanted) {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return Invalid(Printable(path), " is not ", wanted,
                 reason == nullptr ? "" : absl::StrCat(" (", reason, ")"), ".");
}

}  // namespace

absl::Status ServerTls::Fill(SSL_CTX& context, const Copies& copies) const {
  // OpenSSL would ask at the terminal.
  SSL_CTX_set_default_passwd_cb(&context, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(&context, copies.cert.path().c_str()) != 1) {
    return Unusable(paths_.cert, "a certificate in PEM");
  }
  if (SSL_CTX_use_PrivateKey_file(&context, copies.key.path().c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(&context) != 1) {
    return Unusable(paths_.key, absl::StrCat("the key of ", Printable(paths_.cert),
                                             ", in PEM and unencrypted"));
  }
  if (paths_.client_ca.empty()) return absl::OkStatus();
  const std::string authorities = copies.client_ca.path();
  if (SSL_CTX_load_verify_locations(&context, authorities.c_str(), nullptr) != 1) {
    return Unusable(paths_.client_ca, "a list of certificates in PEM");
  }
  // Told their names, a browser offers only a certificate that can pass.
  SSL_CTX_set_client_CA_list(&context, SSL_load_client_CA_file(authorities.c_str()));
  return absl::OkStatus();
}

absl::Status ServerTls::Load(const TlsFiles& texts) {
  Copies copies;
  GG_RETURN_IF_ERROR(copies.cert.Write(StripByteOrderMark(texts.cert)));
  GG_RETURN_IF_ERROR(copies.key.Write(StripByteOrderMark(texts.key)));
  GG_RETURN_IF_ERROR(copies.client_ca.Write(StripByteOrderMark(texts.client_ca)));
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (context == nullptr) return absl::InternalError("OpenSSL cannot start.");
  GG_RETURN_IF_ERROR(Fill(*context, copies));
  const absl::MutexLock lock(&mutex_);
  copies_.cert.Become(copies.cert);
  copies_.key.Become(copies.key);
  copies_.client_ca.Become(copies.client_ca);
  context_ = std::move(context);
  return absl::OkStatus();
}

TlsFiles ServerTls::CheckedCopies() const {
  const absl::MutexLock lock(&mutex_);
  return {copies_.cert.path(), copies_.key.path(),
          paths_.client_ca.empty() ? "" : copies_.client_ca.path()};
}

std::shared_ptr<SSL_CTX> ServerTls::current() const {
  const absl::MutexLock lock(&mutex_);
  return context_;
}

void ServerTls::Serve(SSL_CTX& listener) const {
  SSL_CTX_set_min_proto_version(&listener, TLS1_2_VERSION);
  // A resumed session would skip the check against authorities that have changed.
  SSL_CTX_set_options(&listener, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(&listener, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(&listener, 0);
  if (!paths_.client_ca.empty()) SSL_CTX_set_verify(&listener, SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_client_hello_cb(
      &listener,
      [](SSL* connection, int* /*alert*/, void* self) {
        const auto context = static_cast<const ServerTls*>(self)->current();
        return SSL_set_SSL_CTX(connection, context.get()) == nullptr ? SSL_CLIENT_HELLO_ERROR
                                                                     : SSL_CLIENT_HELLO_SUCCESS;
      },
      const_cast<ServerTls*>(this));
}

bool ServerTls::Names(absl::string_view host) const {
  const auto context = current();
  return !host.empty() && X509_check_host(SSL_CTX_get0_certificate(context.get()), host.data(),
                                          host.size(), 0, nullptr) == 1;
}

std::string VerifiedCommonName(const SSL& connection) {
  const X509* certificate = SSL_get0_peer_certificate(&connection);
  if (certificate == nullptr || SSL_get_verify_result(&connection) != X509_V_OK) return "";
  const X509_NAME* subject = X509_get_subject_name(certificate);
  const int index = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  if (index < 0) return "";
  unsigned char* text = nullptr;
  const int size =
      ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, index)));
  if (size < 0) return "";
  std::string name(text, text + size);
  OPENSSL_free(text);
  return name;
}

}  // namespace gpugraph
