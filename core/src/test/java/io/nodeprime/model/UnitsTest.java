package io.nodeprime.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
  @ParameterizedTest
  @CsvSource({
    "8,8",
    "500m,0.5",
    "1k,1000",
    "1.5Ki,1536",
    "2Gi,2147483648",
    "1e3,1000",
    "1E,1e18",
    "3n,3e-9"
  })
  void quantitiesAreReadInTheirBaseUnit(String text, BigDecimal amount) {
    assertThat(Quantity.parse(text).orElseThrow()).isEqualByComparingTo(amount);
  }

  @ParameterizedTest
  @CsvSource({"0s,0", "0.25s,250", "1m30s,90000", "10m,600000", "26h5s,93605000"})
  void durationsReadBackAsTheyAreWritten(String text, long millis) {
    assertThat(Durations.parse(text)).contains(Duration.ofMillis(millis));
    assertThat(Durations.format(Duration.ofMillis(millis))).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "m", "1K", "1 m", "1GB", "1d", "ten"})
  void otherTextIsNeither(String text) {
    assertThat(Quantity.parse(text)).isEmpty();
    assertThat(Durations.parse(text)).isEmpty();
  }
}
