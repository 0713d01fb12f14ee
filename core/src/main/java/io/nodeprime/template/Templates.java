package io.nodeprime.template;

import freemarker.cache.ClassTemplateLoader;
import freemarker.cache.FileTemplateLoader;
import freemarker.cache.MultiTemplateLoader;
import freemarker.cache.TemplateLoader;
import freemarker.core.ParseException;
import freemarker.core.TemplateClassResolver;
import freemarker.template.Configuration;
import freemarker.template.SimpleObjectWrapper;
import freemarker.template.TemplateException;
import freemarker.template.TemplateExceptionHandler;
import io.nodeprime.host.Root;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The built-in templates, each of which a file of the same name in {@link #OVERRIDES} replaces. A
 * template sees only strings, numbers, booleans, lists and maps, and can instantiate no class.
 */
public final class Templates {
  public static final String OVERRIDES = "/etc/nodeprime/templates";

  private final Path overrides;
  private @Nullable Configuration configuration;

  public Templates(Root root) {
    this(root.resolve(OVERRIDES));
  }

  /** For when an override is broken and the kubelet must start all the same. */
  public static Templates builtIn() {
    return new Templates(Path.of("/dev/null"));
  }

  private Templates(Path directory) {
    overrides = directory;
  }

  /** False only if the template surely has no override. This does not start FreeMarker. */
  public boolean mayOverride(String name) {
    return Files.isDirectory(overrides)
        && !Files.notExists(overrides.resolve(name), LinkOption.NOFOLLOW_LINKS);
  }

  /** Synchronized, since FreeMarker's static initializers refer to each other. */
  private static synchronized Configuration configure(Path overrides) throws IOException {
    Configuration configuration = new Configuration(Configuration.VERSION_2_3_34);
    TemplateLoader builtIn = new ClassTemplateLoader(Templates.class, "/io/nodeprime/templates");
    configuration.setTemplateLoader(
        Files.isDirectory(overrides)
            ? new MultiTemplateLoader(
                new TemplateLoader[] {new FileTemplateLoader(overrides.toFile()), builtIn})
            : builtIn);
    configuration.setDefaultEncoding("UTF-8");
    configuration.setLocale(Locale.ROOT);
    configuration.setLocalizedLookup(false);
    configuration.setNumberFormat("computer");
    configuration.setObjectWrapper(new SimpleObjectWrapper(Configuration.VERSION_2_3_34));
    configuration.setNewBuiltinClassResolver(TemplateClassResolver.ALLOWS_NOTHING_RESOLVER);
    configuration.setTemplateExceptionHandler(TemplateExceptionHandler.RETHROW_HANDLER);
    configuration.setLogTemplateExceptions(false);
    configuration.setShowErrorTips(false);
    return configuration;
  }

  /**
   * Fills a template. The model's values are data: they are never read as template text.
   *
   * @throws BadInputException if an overriding template is broken
   */
  public String fill(String name, Map<String, ?> model) throws IOException {
    StringWriter out = new StringWriter();
    try {
      configuration().getTemplate(name).process(model, out);
    } catch (ParseException e) {
      throw broken(e.getTemplateName(), e.getLineNumber(), e.getEditorMessage());
    } catch (TemplateException e) {
      String source = e.getTemplateSourceName();
      throw broken(
          source == null ? name : source, e.getLineNumber(), e.getMessageWithoutStackTop());
    }
    return out.toString();
  }

  private synchronized Configuration configuration() throws IOException {
    if (configuration == null) {
      configuration = configure(overrides);
    }
    return configuration;
  }

  private BadInputException broken(String name, @Nullable Integer line, String message) {
    return new BadInputException(
        new Location(overrides.resolve(name).toString(), line == null ? 0 : line, 0),
        message.replaceAll("\\s+", " ").strip()
            + "; correct the template, or remove it to use the built-in one");
  }
}
