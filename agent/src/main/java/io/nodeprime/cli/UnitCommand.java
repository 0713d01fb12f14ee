package io.nodeprime.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;

/**
 * {@code render} or {@code run}: a command that the units start. They give no options, and setting
 * up picocli would take a quarter of the start, so such a line goes straight to the command.
 */
interface UnitCommand {
  int run(PrintWriter out, PrintWriter err) throws IOException;

  /**
   * The command of {@code render [--root=/DIR]} or {@code run [--root=/DIR] [--once]}. Any other
   * line is for picocli, which fills the same fields.
   */
  static Optional<UnitCommand> ifPlain(String... args) {
    RootOption root = new RootOption();
    int next = 1;
    if (args.length > 1 && args[1].startsWith("--root=/")) {
      root.directory = Path.of(args[1].substring("--root=".length()));
      next = 2;
    } else if (args.length > 2 && args[1].equals("--root") && args[2].startsWith("/")) {
      root.directory = Path.of(args[2]);
      next = 3;
    }
    if (args.length == next && args[0].equals("render")) {
      RenderCommand render = new RenderCommand();
      render.rootOption = root;
      return Optional.of(render);
    }
    boolean once = args.length == next + 1 && args[next].equals("--once");
    if ((once || args.length == next) && args[0].equals("run")) {
      RunCommand run = new RunCommand();
      run.root = root;
      run.once = once;
      return Optional.of(run);
    }
    return Optional.empty();
  }
}
