package io.nodeprime.login;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxiesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "api.example.com | ''                   | true",
        "api.example.com | example.com          | false",
        "api.example.com | a.org, *.example.com | false",
        "api.example.com | example.com:6443     | false",
        "api.example.com | example.com:443      | true",
        "notexample.com  | example.com          | true",
        "api.example.com | 192.0.2.0/24         | true",
        "192.0.2.7       | 192.0.2.0/24         | false",
        "192.0.2.7       | 2001:db8::/32        | true",
        "192.0.2.7       | *                    | false",
        "127.0.0.1       | ''                   | false"
      })
  void noProxyExemptsDomainsAddressesAndRanges(String host, String noProxy, boolean proxied) {
    Map<String, String> environment = Map.of("https_proxy", "proxy:3128", "NO_PROXY", noProxy);

    assertThat(
            Proxies.choose(URI.create("https://" + host + ":6443"), Optional.empty(), environment)
                .isPresent())
        .isEqualTo(proxied);
  }

  @ParameterizedTest
  @CsvSource({
    "https://api.test, api.test:443, false",
    "https://api.test, api.test:80, true",
    "https://[2001:db8::1], [2001:db8:0::1]:443, false",
    "https://[2001:db8::1], 2001:db8::1, false",
    "https://192.0.2.7, 192.0.2.7:443, false",
    "http://api.test, '', false"
  })
  void aUrlWithoutAPortHasThatOfItsScheme(URI server, String noProxy, boolean proxied) {
    Map<String, String> environment =
        Map.of("HTTPS_PROXY", "", "https_proxy", "proxy:3128", "NO_PROXY", noProxy);

    assertThat(Proxies.choose(server, Optional.empty(), environment).isPresent())
        .isEqualTo(proxied);
  }

  @Test
  void theKubeconfigsProxyWinsOverTheEnvironment() {
    assertThat(
            Proxies.choose(URI.create("https://api"), Optional.of("own"), Map.of("NO_PROXY", "*")))
        .contains("own");
  }
}
