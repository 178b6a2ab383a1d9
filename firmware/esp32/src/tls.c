#include <string.h>
#include <sys/select.h>

#include "board.h"
#include "esp_random.h"
#include "mbedtls/ecp.h"
#include "mbedtls/pk.h"
#include "mbedtls/x509_csr.h"
#include "psa/crypto.h"

enum { PATIENCE_MS = 4000 };

static int random_bytes(void *unused, unsigned char *bytes, size_t size) {
  esp_fill_random(bytes, size);
  return 0;
}

deck_bytes tls_new_key(private_key *key, uint8_t csr[DECK_CSR_ROOM]) {
  mbedtls_pk_context pair;
  mbedtls_x509write_csr request;
  mbedtls_pk_init(&pair);
  mbedtls_x509write_csr_init(&request);
  mbedtls_x509write_csr_set_md_alg(&request, MBEDTLS_MD_SHA256);
  mbedtls_x509write_csr_set_key(&request, &pair);
  int key_size = 0, csr_size = 0;
  if (psa_crypto_init() == PSA_SUCCESS && mbedtls_pk_setup(&pair, mbedtls_pk_info_from_type(MBEDTLS_PK_ECKEY)) == 0 &&
      mbedtls_ecp_gen_key(MBEDTLS_ECP_DP_SECP256R1, mbedtls_pk_ec(pair), random_bytes, NULL) == 0 &&
      mbedtls_x509write_csr_set_subject_name(&request, "CN=board") == 0) {
    key_size = mbedtls_pk_write_key_der(&pair, key->der, sizeof key->der);
    csr_size = mbedtls_x509write_csr_der(&request, csr, DECK_CSR_ROOM, random_bytes, NULL);
  }
  mbedtls_x509write_csr_free(&request);
  mbedtls_pk_free(&pair);
  if (key_size <= 0 || csr_size <= 0) return (deck_bytes){csr, 0};
  // mbedTLS writes DER at the end of a buffer.
  memmove(key->der, key->der + sizeof key->der - key_size, key_size);
  key->size = (uint16_t)key_size;
  return (deck_bytes){csr + DECK_CSR_ROOM - csr_size, (size_t)csr_size};
}

esp_tls_t *tls_dial(const char *host, uint16_t port, const credentials *own) {
  esp_tls_cfg_t config = {.timeout_ms = PATIENCE_MS, .tls_version = ESP_TLS_VER_TLS_1_3};
  if (own) {
    config.cacert_buf = own->pass.ca;
    config.cacert_bytes = own->pass.ca_size;
    config.clientcert_buf = own->pass.cert;
    config.clientcert_bytes = own->pass.cert_size;
    config.clientkey_buf = own->key.der;
    config.clientkey_bytes = own->key.size;
  }
  esp_tls_t *tls = esp_tls_init();
  if (tls && esp_tls_conn_new_sync(host, strlen(host), port, &config, tls) != 1) tls_close(&tls);
  return tls;
}

bool tls_send(esp_tls_t *tls, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = esp_tls_conn_write(tls, (const uint8_t *)bytes + done, size - done);
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

int tls_receive(esp_tls_t *tls, uint8_t *bytes, size_t room) {
  int descriptor;
  if (esp_tls_get_conn_sockfd(tls, &descriptor) != ESP_OK) return -1;
  fd_set readable;
  FD_ZERO(&readable);
  FD_SET(descriptor, &readable);
  if (esp_tls_get_bytes_avail(tls) <= 0 && select(descriptor + 1, &readable, NULL, NULL, &(struct timeval){0}) == 0) return 0;
  ssize_t count = esp_tls_conn_read(tls, bytes, room);
  if (count == ESP_TLS_ERR_SSL_WANT_READ || count == ESP_TLS_ERR_SSL_WANT_WRITE) return 0;
  return count > 0 ? (int)count : -1;
}

void tls_close(esp_tls_t **tls) {
  if (*tls) esp_tls_conn_destroy(*tls);
  *tls = NULL;
}
