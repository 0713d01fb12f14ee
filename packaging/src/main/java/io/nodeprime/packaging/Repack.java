package io.nodeprime.packaging;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/**
 * Rewrites the jar for a quick start. Classes without stack maps, such as picocli's, get them,
 * since the JVM keeps such classes out of its caches. Records get {@link RecordMethods}. Entries
 * are stored, which spares inflating them and lets the package's own compression work across them.
 */
final class Repack {
  /** The time of everything that is shipped, so that a build does not depend on the clock. */
  static final FileTime TIME = FileTime.from(Instant.parse("2026-01-01T00:00:00Z"));

  private static final int MAJOR_VERSION_OFFSET = 6;

  private Repack() {}

  /** Copies the entries whose names pass the test. */
  static void copy(Path from, Path to, Predicate<String> wanted) throws IOException {
    try (ZipFile in = new ZipFile(from.toFile());
        URLClassLoader classes =
            new URLClassLoader(
                new URL[] {from.toUri().toURL()}, ClassLoader.getPlatformClassLoader());
        ZipOutputStream out =
            new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(to)))) {
      for (ZipEntry entry : in.stream().filter(each -> wanted.test(each.getName())).toList()) {
        try (InputStream content = in.getInputStream(entry)) {
          byte[] bytes = content.readAllBytes();
          boolean isClass = entry.getName().endsWith(".class");
          store(out, entry.getName(), isClass ? rewritten(bytes, classes) : bytes);
        }
      }
    }
    Files.setLastModifiedTime(to, TIME);
  }

  private static byte[] rewritten(byte[] bytes, ClassLoader classes) {
    ClassReader reader = new ClassReader(bytes);
    boolean isRecord = "java/lang/Record".equals(reader.getSuperName());
    if (!isRecord && reader.readUnsignedShort(MAJOR_VERSION_OFFSET) >= Opcodes.V1_6) {
      return bytes;
    }
    ClassWriter writer =
        new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
          @Override
          protected ClassLoader getClassLoader() {
            return classes;
          }
        };
    reader.accept(isRecord ? new RecordMethods(writer) : asJava8(writer), ClassReader.SKIP_FRAMES);
    return writer.toByteArray();
  }

  private static ClassVisitor asJava8(ClassVisitor next) {
    return new ClassVisitor(Opcodes.ASM9, next) {
      @Override
      public void visit(
          int version, int access, String name, String signature, String parent, String[] is) {
        super.visit(Opcodes.V1_8, access, name, signature, parent, is);
      }
    };
  }

  private static void store(ZipOutputStream out, String name, byte[] bytes) throws IOException {
    CRC32 checksum = new CRC32();
    checksum.update(bytes);
    ZipEntry entry = new ZipEntry(name);
    entry.setMethod(ZipEntry.STORED);
    entry.setSize(bytes.length);
    entry.setCrc(checksum.getValue());
    entry.setTimeLocal(LocalDateTime.ofInstant(TIME.toInstant(), ZoneOffset.UTC));
    out.putNextEntry(entry);
    out.write(bytes);
  }
}
