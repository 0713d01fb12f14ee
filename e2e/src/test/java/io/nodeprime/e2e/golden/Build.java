package io.nodeprime.e2e.golden;

import io.nodeprime.cli.Commands;
import io.nodeprime.cli.Main;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Program;
import java.io.OutputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;

/**
 * A built jar, in a class loader of its own, so that a command does not cost the start of a JVM.
 */
final class Build implements Program {
  static final Build TODAY = new Build(Nodeprime.JAR);

  private final Path jar;
  private final ClassLoader loader;

  Build(Path jar, Path... ahead) {
    this.jar = jar;
    List<Path> classPath = new ArrayList<>(List.of(ahead));
    classPath.add(jar);
    loader = loader(classPath, ClassLoader.getPlatformClassLoader());
  }

  Path jar() {
    return jar;
  }

  /** The same build, with this directory's files in place of the jar's own. */
  Build behind(Path directory) {
    return new Build(jar, directory);
  }

  @Override
  public int execute(OutputStream out, OutputStream err, String... args) {
    // The HTTP client is found through the thread's loader.
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return (int)
          loader
              .loadClass(Main.class.getName())
              .getMethod("execute", OutputStream.class, OutputStream.class, String[].class)
              .invoke(null, out, err, args);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot run " + jar + "; use scripts/test", e);
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  /** The model of its commands. Only here does it share picocli, so that tests can read that. */
  CommandLine commandLine() throws ReflectiveOperationException {
    ClassLoader picocli =
        new ClassLoader(ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String wanted) throws ClassNotFoundException {
            return wanted.startsWith("picocli.") ? Class.forName(wanted) : super.findClass(wanted);
          }
        };
    Class<?> commands = loader(List.of(jar), picocli).loadClass(Commands.class.getName());
    return (CommandLine) commands.getMethod("commandLine").invoke(null);
  }

  private static ClassLoader loader(List<Path> classPath, ClassLoader parent) {
    URL[] urls = new URL[classPath.size()];
    for (int i = 0; i < urls.length; i++) {
      try {
        urls[i] = classPath.get(i).toUri().toURL();
      } catch (MalformedURLException e) {
        throw new IllegalArgumentException(e);
      }
    }
    return new URLClassLoader(urls, parent);
  }
}
