package io.nodeprime.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A repacked record must behave as the one that javac made. */
class RepackTest {
  private static final int[] ARRAY = {1};

  /** Values for each type of field, with those that {@code ==} and {@code equals} disagree on. */
  private static final List<Object[]> VALUES =
      List.of(
          new Object[] {"a", null, new String("a")},
          new Object[] {true, false},
          new Object[] {'x', '\0'},
          new Object[] {(byte) -1, (byte) 2},
          new Object[] {1000, -1},
          new Object[] {1L << 40, 1L},
          new Object[] {0.0, -0.0, Double.NaN},
          new Object[] {ARRAY, new int[] {1}});

  @TempDir Path directory;

  record Every(String a, boolean b, char c, byte d, int e, long f, double g, Object h) {}

  record Empty() {}

  record OwnText(int value) {
    @Override
    public String toString() {
      return value > 0 ? "positive" : "not positive";
    }
  }

  @Test
  void equalsHashCodeAndToStringGiveWhatTheJdkGives() throws Exception {
    Random random = new Random(1);
    try (URLClassLoader repacked = repack(Every.class)) {
      Class<?> twin = repacked.loadClass(Every.class.getName());
      int equal = 0;
      for (int i = 0; i < 500; i++) {
        List<Object> one = new ArrayList<>();
        VALUES.forEach(values -> one.add(values[random.nextInt(values.length)]));
        List<Object> other = new ArrayList<>(one);
        int field = random.nextInt(VALUES.size());
        other.set(field, VALUES.get(field)[random.nextInt(VALUES.get(field).length)]);
        Object expected = make(Every.class, one);
        Object actual = make(twin, one);

        boolean same = expected.equals(make(Every.class, other));
        assertThat(actual.equals(make(twin, other))).as("%s, %s", one, other).isEqualTo(same);
        assertThat(actual).hasSameHashCodeAs(expected).hasToString(expected.toString());
        assertThat(actual).isNotEqualTo(null).isNotEqualTo(expected);
        equal += same ? 1 : 0;
      }
      assertThat(equal).isBetween(100, 400);
      assertThat(new String(bytes(twin), StandardCharsets.ISO_8859_1))
          .as("the spelt-out methods")
          .contains("java/util/Objects");
    }
  }

  @Test
  void aRecordMayHaveNoFieldsOrMethodsOfItsOwn() throws Exception {
    record Local(int value) {}
    try (URLClassLoader repacked = repack(Empty.class, OwnText.class, Local.class)) {
      Class<?> empty = repacked.loadClass(Empty.class.getName());

      assertThat(make(empty, List.of())).isEqualTo(make(empty, List.of())).hasToString("Empty[]");
      assertThat(make(repacked.loadClass(OwnText.class.getName()), List.of(1)))
          .hasToString("positive");
      assertThat(make(repacked.loadClass(Local.class.getName()), List.of(1)))
          .hasToString(new Local(1).toString());
    }
  }

  private URLClassLoader repack(Class<?>... types) throws IOException {
    Path jar = directory.resolve("in.jar");
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
      for (Class<?> type : types) {
        out.putNextEntry(new ZipEntry(fileOf(type)));
        out.write(bytes(type));
      }
    }
    Path repacked = directory.resolve("out.jar");
    Repack.copy(jar, repacked, name -> true);
    return new URLClassLoader(
        new URL[] {repacked.toUri().toURL()}, ClassLoader.getPlatformClassLoader());
  }

  private static byte[] bytes(Class<?> type) throws IOException {
    try (InputStream in = type.getClassLoader().getResourceAsStream(fileOf(type))) {
      return in.readAllBytes();
    }
  }

  private static String fileOf(Class<?> type) {
    return type.getName().replace('.', '/') + ".class";
  }

  private static Object make(Class<?> type, List<Object> fields)
      throws ReflectiveOperationException {
    Constructor<?> constructor = type.getDeclaredConstructors()[0];
    constructor.setAccessible(true);
    return constructor.newInstance(fields.toArray());
  }
}
