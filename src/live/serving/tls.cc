#include "live/serving/tls.h"

#include <fcntl.h>
#include <netdb.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <filesystem>

#include "base/text.h"
#include "kube/log.h"

namespace stowage {

// Not anonymous, since ServerTls::Served has a member that uses it.
struct OpenSslFree {
  void operator()(BIO* owned) const { BIO_free(owned); }
  void operator()(EVP_PKEY* owned) const { EVP_PKEY_free(owned); }
  void operator()(SSL_CTX* owned) const { SSL_CTX_free(owned); }
  void operator()(X509* owned) const { X509_free(owned); }
  void operator()(X509_EXTENSION* owned) const { X509_EXTENSION_free(owned); }
  void operator()(X509_STORE_CTX* owned) const { X509_STORE_CTX_free(owned); }
  void operator()(X509_STORE* owned) const { X509_STORE_free(owned); }
  void operator()(STACK_OF(X509) * owned) const { sk_X509_pop_free(owned, X509_free); }
};

namespace {

template <class T>
using Owned = std::unique_ptr<T, OpenSslFree>;

// A context is only a handy holder of a certificate, its chain and its key.
using Identity = Owned<SSL_CTX>;

Result<Identity> ReadIdentity(const TlsOptions::KeyPair& files) {
  Identity identity(SSL_CTX_new(TLS_server_method()));
  const bool is_read = identity &&
                       SSL_CTX_use_certificate_chain_file(identity.get(), files.certificate_file.c_str()) == 1 &&
                       SSL_CTX_use_PrivateKey_file(identity.get(), files.key_file.c_str(), SSL_FILETYPE_PEM) == 1 &&
                       SSL_CTX_check_private_key(identity.get()) == 1;
  ERR_clear_error();
  if (!is_read) return Fail("{} and {} are not a PEM certificate and its key", files.certificate_file, files.key_file);
  return identity;
}

Result<Identity> SignOwnCertificate(bool with_rsa) {
  constexpr long kDay = 24L * 3600;
  const Owned<EVP_PKEY> key(with_rsa ? EVP_RSA_gen(2048) : EVP_EC_gen("P-256"));
  const Owned<X509> owned(X509_new());
  const Owned<X509_EXTENSION> names(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1"));
  Identity identity(SSL_CTX_new(TLS_server_method()));
  X509* certificate = owned.get();
  if (!key || !certificate || !names || !identity) return Fail("cannot make a certificate");
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(certificate), std::time(nullptr));
  X509_gmtime_adj(X509_getm_notBefore(certificate), -kDay);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 3650 * kDay);
  X509_NAME* name = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, reinterpret_cast<const unsigned char*>("stowage"), -1, -1, 0);
  X509_set_issuer_name(certificate, name);
  X509_set_pubkey(certificate, key.get());
  X509_add_ext(certificate, names.get(), -1);
  if (X509_sign(certificate, key.get(), EVP_sha256()) <= 0 ||
      SSL_CTX_use_cert_and_key(identity.get(), certificate, key.get(), nullptr, 1) != 1) {
    return Fail("cannot sign a certificate");
  }
  return identity;
}

Result<> SaveIdentity(const Identity& identity, const std::string& folder, const TlsOptions::KeyPair& files) {
  const auto create = [](const std::string& path, mode_t mode) {
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return Owned<BIO>(file < 0 ? nullptr : BIO_new_fd(file, BIO_CLOSE));
  };
  std::error_code ignored;  // It shows below.
  std::filesystem::create_directories(folder, ignored);
  const Owned<BIO> key = create(files.key_file, 0600);
  const Owned<BIO> certificate = key ? create(files.certificate_file, 0644) : nullptr;
  if (certificate && PEM_write_bio_X509(certificate.get(), SSL_CTX_get0_certificate(identity.get())) == 1 &&
      PEM_write_bio_PrivateKey(key.get(), SSL_CTX_get0_privatekey(identity.get()), nullptr, nullptr, 0, nullptr,
                               nullptr) == 1) {
    return {};
  }
  return Fail("--cert-dir: cannot write a certificate to {}: {}", folder, std::generic_category().message(errno));
}

Result<std::string> OpenSslCiphers(const std::vector<std::string>& suites) {
  std::vector<std::string_view> names;
  for (const std::string& suite : suites) {
    // Go has two names for these.
    const std::string_view name =
        OPENSSL_cipher_name((suite.ends_with("_POLY1305") ? suite + "_SHA256" : suite).c_str());
    if (suite.ends_with("_RC4_128_SHA") || suite.ends_with("_3DES_EDE_CBC_SHA")) {
      Log(Severity::kWarning, "A cipher suite is too weak to be offered", {{"suite", suite}});
    } else if (name == "(NONE)") {
      return Fail("--tls-cipher-suites: \"{}\" is unknown; use names such as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
                  suite);
    } else if (!name.starts_with("TLS_")) {  // As in Go, those of TLS 1.3 cannot be chosen.
      names.push_back(name);
    }
  }
  return Join(names, ":");
}

Result<std::string> OpenSslGroups(const std::vector<std::string>& curves) {
  using Group = std::pair<std::string_view, const char*>;
  constexpr Group kGroups[] = {{"23", "P-256"},
                               {"24", "P-384"},
                               {"25", "P-521"},
                               {"29", "X25519"},
                               {"4587", "SecP256r1MLKEM768"},
                               {"4588", "X25519MLKEM768"},
                               {"4589", "SecP384r1MLKEM1024"}};
  std::vector<std::string_view> names;
  for (const std::string& curve : curves) {
    const Group* group = std::ranges::find(kGroups, curve, &Group::first);
    if (group == std::end(kGroups))
      return Fail("--tls-curve-preferences: \"{}\" is unknown; use numbers such as 23 for P-256 and 29 for X25519",
                  curve);
    const Owned<SSL_CTX> trial(SSL_CTX_new(TLS_server_method()));
    if (!trial || SSL_CTX_set1_groups_list(trial.get(), group->second) != 1) {
      ERR_clear_error();
      Log(Severity::kWarning, "This OpenSSL cannot offer a curve", {{"curve", group->second}});
    } else if (!Contains(names, std::string_view(group->second))) {
      names.emplace_back(group->second);
    }
  }
  if (names.empty() && !curves.empty()) return Fail("--tls-curve-preferences: this OpenSSL has none of them; add 29");
  return Join(names, ":");
}

// The name that the client asked for, else the address that it reached.
std::string WantedName(const SSL& connection) {
  if (const char* name = SSL_get_servername(&connection, TLSEXT_NAMETYPE_host_name)) return name;
  constexpr std::string_view kMappedIpv4 = "::ffff:";
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  std::array<char, NI_MAXHOST> text{};
  if (getsockname(SSL_get_fd(&connection), address, &size) == 0)
    getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  const std::string_view host = text.data();
  return std::string(host.substr(host.starts_with(kMappedIpv4) ? kMappedIpv4.size() : 0));
}

Owned<STACK_OF(X509)> ParseCertificates(std::string_view pem) {
  Owned<STACK_OF(X509)> certificates(sk_X509_new_null());
  const Owned<BIO> text(BIO_new_mem_buf(pem.empty() ? "" : pem.data(), static_cast<int>(pem.size())));
  while (X509* certificate = PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr))
    sk_X509_push(certificates.get(), certificate);
  ERR_clear_error();
  return certificates;
}

std::vector<std::string> SubjectParts(const X509* certificate, int kind) {
  std::vector<std::string> parts;
  const X509_NAME* subject = X509_get_subject_name(certificate);
  for (int at = -1; (at = X509_NAME_get_index_by_NID(subject, kind, at)) >= 0;) {
    unsigned char* text = nullptr;
    const int size = ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, at)));
    if (size >= 0) parts.emplace_back(reinterpret_cast<const char*>(text), size);
    OPENSSL_free(text);
  }
  return parts;
}

}  // namespace

struct ServerTls::Served {
  using Stamp = std::pair<std::filesystem::file_time_type, std::filesystem::file_time_type>;

  TlsOptions::KeyPair files;
  Identity identity;
  Stamp stamp;

  // A pair that is half replaced fails, and the old one serves on.
  Result<> Refresh() {
    std::error_code ignored;
    const Stamp now = {std::filesystem::last_write_time(files.certificate_file, ignored),
                       std::filesystem::last_write_time(files.key_file, ignored)};
    if (identity && (files.key_file.empty() || now == stamp)) return {};
    STOWAGE_ASSIGN(identity, ReadIdentity(files));
    stamp = now;
    return {};
  }

  // Higher is better: a whole name beats a wildcard, and then one that was given beats a certificate's. 0 for none.
  int MatchOf(const std::string& name) const {
    if (Contains(files.names, name)) return 4;
    if (Contains(name, '.') && Contains(files.names, "*" + name.substr(name.find('.')))) return 2;
    const auto is_certified = [&](unsigned flags) {
      return X509_check_host(SSL_CTX_get0_certificate(identity.get()), name.c_str(), name.size(), flags, nullptr) == 1;
    };
    if (!files.names.empty() || !is_certified(0)) return 0;
    return is_certified(X509_CHECK_FLAG_NO_WILDCARDS) ? 3 : 1;
  }
};

ServerTls::ServerTls(TlsOptions options) : options_(std::move(options)) {}

ServerTls::~ServerTls() = default;

Result<std::unique_ptr<ServerTls>> ServerTls::Make(TlsOptions options) {
  std::unique_ptr<ServerTls> tls(new ServerTls(std::move(options)));
  const TlsOptions& given = tls->options_;
  STOWAGE_ASSIGN(tls->ciphers_, OpenSslCiphers(given.cipher_suites));
  STOWAGE_ASSIGN(tls->groups_, OpenSslGroups(given.curves));
  for (const TlsOptions::KeyPair& files : given.by_name) tls->served_.push_back({files});
  Served& usual = tls->served_.emplace_back(Served{given.certificate});
  if (usual.files.key_file.empty()) {
    if (!given.folder.empty())
      usual.files = {given.folder + "/kube-scheduler.crt", given.folder + "/kube-scheduler.key"};
    if (access(usual.files.key_file.c_str(), F_OK) != 0 && access(usual.files.certificate_file.c_str(), F_OK) != 0) {
      // A list of suites was written for kube-scheduler's own certificate, which is RSA.
      STOWAGE_ASSIGN(usual.identity, SignOwnCertificate(!given.cipher_suites.empty() || !given.folder.empty()));
      if (!given.folder.empty()) STOWAGE_TRY(SaveIdentity(usual.identity, given.folder, usual.files));
    }
  }
  for (Served& served : tls->served_) STOWAGE_TRY(served.Refresh());
  return tls;
}

bool ServerTls::Configure(SSL_CTX& context) {
  const bool has_no_suite_for_12 = !options_.cipher_suites.empty() && ciphers_.empty();
  SSL_CTX_set_min_proto_version(&context,
                                options_.needs_version_13 || has_no_suite_for_12 ? TLS1_3_VERSION : TLS1_2_VERSION);
  // A resumed session would not show its certificates again.
  SSL_CTX_set_options(&context, SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(&context, 0);
  SSL_CTX_set_session_cache_mode(&context, SSL_SESS_CACHE_OFF);
  // Any certificate may connect, since the probes need none. VerifyClient judges it.
  if (options_.asks_for_certificates)
    SSL_CTX_set_verify(&context, SSL_VERIFY_PEER, [](int, X509_STORE_CTX*) { return 1; });
  SSL_CTX_set_cert_cb(
      &context,
      [](SSL* connection, void* self) { return static_cast<ServerTls*>(self)->ChooseCertificate(*connection) ? 1 : 0; },
      this);
  if (!groups_.empty() && SSL_CTX_set1_groups_list(&context, groups_.c_str()) != 1) return false;
  return ciphers_.empty() || SSL_CTX_set_cipher_list(&context, ciphers_.c_str()) == 1;
}

bool ServerTls::ChooseCertificate(SSL& connection) {
  const std::string name = WantedName(connection);
  const std::scoped_lock lock(mutex_);
  const Served* best = &served_.back();
  int best_match = 0;
  for (Served& served : served_) {
    if (const Result<> refreshed = served.Refresh(); !refreshed)
      Log(Severity::kWarning, "Keeping the old certificate", {{"error", refreshed.error().message}});
    const int match = &served == &served_.back() ? 0 : served.MatchOf(name);
    if (match > best_match) std::tie(best, best_match) = std::pair(&served, match);
  }
  SSL_CTX* identity = best->identity.get();
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(identity, static_cast<void*>(&chain));
  SSL_certs_clear(&connection);
  return SSL_use_cert_and_key(&connection, SSL_CTX_get0_certificate(identity), SSL_CTX_get0_privatekey(identity), chain,
                              1) == 1;
}

std::string ClientCertificatesOf(const SSL& connection) {
  X509* own = SSL_get0_peer_certificate(&connection);
  const Owned<BIO> pem(own ? BIO_new(BIO_s_mem()) : nullptr);
  if (!pem) return {};
  PEM_write_bio_X509(pem.get(), own);
  const STACK_OF(X509)* chain = SSL_get_peer_cert_chain(&connection);
  for (int i = 0; i < sk_X509_num(chain); ++i) PEM_write_bio_X509(pem.get(), sk_X509_value(chain, i));
  char* text = nullptr;
  const long size = BIO_get_mem_data(pem.get(), &text);
  return {text, static_cast<size_t>(size)};
}

bool HoldsCertificate(std::string_view pem) { return sk_X509_num(ParseCertificates(pem).get()) > 0; }

std::optional<CertificateSubject> VerifyClient(std::string_view certificates_pem, std::string_view authorities_pem) {
  const Owned<STACK_OF(X509)> presented = ParseCertificates(certificates_pem);
  const Owned<STACK_OF(X509)> authorities = ParseCertificates(authorities_pem);
  X509* own = sk_X509_value(presented.get(), 0);
  const Owned<X509_STORE> trusted(X509_STORE_new());
  const Owned<X509_STORE_CTX> check(X509_STORE_CTX_new());
  if (!own || !trusted || !check) return std::nullopt;
  for (int i = 0; i < sk_X509_num(authorities.get()); ++i)
    X509_STORE_add_cert(trusted.get(), sk_X509_value(authorities.get(), i));
  X509_STORE_set_flags(trusted.get(), X509_V_FLAG_PARTIAL_CHAIN);  // As in Go, an authority need not be a root.
  const bool is_valid = X509_STORE_CTX_init(check.get(), trusted.get(), own, presented.get()) == 1 &&
                        X509_STORE_CTX_set_purpose(check.get(), X509_PURPOSE_SSL_CLIENT) == 1 &&
                        X509_verify_cert(check.get()) == 1;
  ERR_clear_error();
  if (!is_valid) return std::nullopt;
  const std::vector<std::string> names = SubjectParts(own, NID_commonName);
  return CertificateSubject{names.empty() ? "" : names.back(), SubjectParts(own, NID_organizationName)};
}

}  // namespace stowage
