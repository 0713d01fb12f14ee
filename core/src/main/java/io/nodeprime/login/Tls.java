package io.nodeprime.login;

import io.nodeprime.host.Launch;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** TLS from PEM text, in which certificates and keys may stand in any order. */
public final class Tls {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----([^-]*)-----END");

  /** The store lives in memory only. PKCS12 would spend the start-up stretching its password. */
  private static final String STORE_TYPE = "JKS";

  private static final int DER_INTEGER = 0x02;
  private static final int DER_OCTETS = 0x04;
  private static final int DER_SEQUENCE = 0x30;

  private record Block(String type, String base64) {
    byte[] bytes() {
      return Base64.getMimeDecoder().decode(base64);
    }

    Certificate certificate() throws CertificateException {
      return CertificateFactory.getInstance("X.509")
          .generateCertificate(new ByteArrayInputStream(bytes()));
    }
  }

  /**
   * For {@code insecure-skip-tls-verify}. The JDK adds no host name check to an
   * X509ExtendedTrustManager.
   */
  private static final class TrustAnyone extends X509ExtendedTrustManager {
    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }

  private Tls() {}

  /** Trusts the cluster's authority alone, as the kubelet does, or else the machine's. */
  private static TrustManager[] trust(Kubeconfig config) throws ApiException {
    String authority = config.authority();
    boolean any =
        config.setting("insecure-skip-tls-verify").filter(Boolean::parseBoolean).isPresent();
    try {
      if (authority.isEmpty()) {
        return any ? new TrustManager[] {new TrustAnyone()} : machineTrust();
      }
      return trustIn(storeOf(certificates(authority)));
    } catch (GeneralSecurityException | IOException | IllegalArgumentException unreadable) {
      throw config.broken(
          "certificate-authority holds no PEM certificate; point it at the cluster's ca.crt");
    }
  }

  /** For a server that no kubeconfig describes. */
  public static SSLContext ofMachine() throws IOException {
    try {
      return contextOf(new KeyManager[0], machineTrust());
    } catch (GeneralSecurityException noTls) {
      throw new IllegalStateException(noTls);
    }
  }

  /**
   * Without a bundle, as on Windows, the jar has those of the Java that runs it. The native
   * executable's would be its builder's.
   */
  private static TrustManager[] machineTrust() throws GeneralSecurityException, IOException {
    Optional<String> pem = MachineAuthorities.pem();
    if (pem.isEmpty() && !Launch.NATIVE) {
      return trustIn(null);
    }
    List<Certificate> readable = new ArrayList<>();
    for (Block block : blocks(pem.orElse(""))) {
      try {
        readable.add(block.certificate());
      } catch (CertificateException | IllegalArgumentException ignored) {
        // One of a kind that Java lacks must not cost the others their trust.
      }
    }
    return trustIn(storeOf(readable));
  }

  private static SSLContext contextOf(KeyManager[] keys, TrustManager[] trust)
      throws GeneralSecurityException {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys, trust, null);
    return context;
  }

  private static TrustManager[] trustIn(@Nullable KeyStore store) throws GeneralSecurityException {
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(store);
    return factory.getTrustManagers();
  }

  private static KeyStore storeOf(List<Certificate> authorities)
      throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(STORE_TYPE);
    store.load(null, null);
    for (Certificate certificate : authorities) {
      store.setCertificateEntry("authority" + store.size(), certificate);
    }
    return store;
  }

  static KeyManager[] identity(Kubeconfig config, Credential credential) throws ApiException {
    if (credential.certificate().isEmpty()) {
      return new KeyManager[0];
    }
    try {
      Certificate[] chain = certificates(credential.certificate()).toArray(new Certificate[0]);
      char[] password = STORE_TYPE.toCharArray();
      KeyStore store = storeOf(List.of());
      PrivateKey key = key(credential.key(), chain[0].getPublicKey());
      store.setKeyEntry("client", key, password, chain);
      KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
      factory.init(store, password);
      return factory.getKeyManagers();
    } catch (GeneralSecurityException | IOException | IllegalArgumentException unreadable) {
      throw config.broken(
          "the client certificate or its key cannot be read; both must be PEM, the key unencrypted RSA or EC");
    }
  }

  /** Checks the server's certificate against the tls-server-name, if the kubeconfig has one. */
  public static SSLContext context(Kubeconfig config, Credential credential) throws ApiException {
    KeyManager[] keys = identity(config, credential);
    TrustManager[] trust = trust(config);
    Optional<String> name = config.setting("tls-server-name");
    if (name.isPresent() && !name.get().matches("[\\w.:-]+")) {
      throw config.broken("tls-server-name is neither a host name nor an address; correct it");
    }
    try {
      SSLContext context = contextOf(keys, trust);
      return name.isEmpty() ? context : NamedTls.of(context, name.get().replaceFirst("\\.$", ""));
    } catch (GeneralSecurityException noTls) {
      throw new IllegalStateException(noTls);
    }
  }

  /**
   * Makes the JDK build its lists of ciphers and its table for P-256, as a first handshake would.
   */
  public static void load() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(256);
      generator.generateKeyPair();
      SSLContext.getInstance("TLS");
    } catch (GeneralSecurityException ignored) {
      // The first connection reports it.
    }
  }

  private static PrivateKey key(String pem, PublicKey half) throws GeneralSecurityException {
    for (Block block : blocks(pem)) {
      if (block.type().endsWith("PRIVATE KEY")) {
        byte[] key =
            block.type().equals("PRIVATE KEY") ? block.bytes() : pkcs8(block.bytes(), half);
        return KeyFactory.getInstance(half.getAlgorithm())
            .generatePrivate(new PKCS8EncodedKeySpec(key));
      }
    }
    throw new GeneralSecurityException("no key");
  }

  /**
   * Go writes bare SEC 1 and PKCS #1 keys, and Java reads only PKCS #8: the same bytes after a
   * version and the algorithm identifier, which is the first field of the public key.
   */
  private static byte[] pkcs8(byte[] bare, PublicKey half) {
    byte[] open = half.getEncoded();
    int identifier = 2 + (open[1] < 0 ? open[1] & 0x7f : 0);
    ByteArrayOutputStream fields = new ByteArrayOutputStream();
    fields.writeBytes(der(DER_INTEGER, new byte[] {0}));
    fields.write(open, identifier, 2 + open[identifier + 1]);
    fields.writeBytes(der(DER_OCTETS, bare));
    return der(DER_SEQUENCE, fields.toByteArray());
  }

  private static byte[] der(int tag, byte[] content) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (content.length > 0xff) {
      out.write(0x82);
      out.write(content.length >> 8);
    } else if (content.length > 0x7f) {
      out.write(0x81);
    }
    out.write(content.length);
    out.writeBytes(content);
    return out.toByteArray();
  }

  private static List<Certificate> certificates(String pem) throws GeneralSecurityException {
    List<Certificate> certificates = new ArrayList<>();
    for (Block block : blocks(pem)) {
      if (block.type().equals("CERTIFICATE")) {
        certificates.add(block.certificate());
      }
    }
    if (certificates.isEmpty()) {
      throw new GeneralSecurityException("no certificate");
    }
    return certificates;
  }

  private static List<Block> blocks(String pem) {
    List<Block> blocks = new ArrayList<>();
    for (Matcher match = BLOCK.matcher(pem); match.find(); ) {
      blocks.add(new Block(match.group(1), match.group(2)));
    }
    return blocks;
  }
}
