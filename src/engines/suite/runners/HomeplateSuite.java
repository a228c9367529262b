import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import org.junit.platform.engine.*;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.*;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;

/** Runs a suite with JUnit 5. notes.rs describes what it notes. */
public final class HomeplateSuite implements TestExecutionListener, PostDiscoveryFilter {
  private final List<String> lines;
  private final OutputStream notes;
  /** The name of each test and of each case, by its id. */
  private final Map<String, String> names = new HashMap<>();
  private TestPlan plan;

  private HomeplateSuite(Path file) throws IOException {
    lines = Files.readAllLines(file);
    notes = new FileOutputStream(file.toFile(), true);
    file.toFile().delete();
  }

  public static void main(String[] words) throws IOException {
    HomeplateSuite suite = new HomeplateSuite(Paths.get(System.getenv("HOMEPLATE_SUITE")));
    suite.note("begins");
    System.setIn(new ByteArrayInputStream(new byte[0]));
    System.setOut(new PrintStream(OutputStream.nullOutputStream()));
    System.setErr(System.out);
    try {
      LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
      for (String name : suite.planned("class")) {
        if (HomeplateSuite.class.getResource(name.replace('.', '/') + ".class") != null) {
          request.selectors(DiscoverySelectors.selectClass(name));
        }
      }
      LauncherFactory.create().execute(request.filters(suite).build(), suite);
      suite.note("ends");
    } catch (Throwable error) {
      suite.noteAFailure("", error);
    }
    Runtime.getRuntime().halt(0);
  }

  private List<String> planned(String word) {
    List<String> values = new ArrayList<>();
    for (String line : lines) {
      if (line.startsWith(word + "\t")) values.add(line.substring(word.length() + 1));
    }
    return values;
  }

  private static String escaped(String field) {
    return field.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n");
  }

  private void note(String... fields) {
    StringBuilder line = new StringBuilder(planned("token").get(0));
    for (String field : fields) line.append('\t').append(escaped(field));
    try {
      notes.write(line.append('\n').toString().getBytes(StandardCharsets.UTF_8));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private void noteAFailure(String name, Throwable error) {
    boolean isWrapped = error instanceof ExceptionInInitializerError && error.getCause() != null;
    Throwable cause = isWrapped ? error.getCause() : error;
    String said = cause instanceof AssertionError && cause.getMessage() != null ? cause.getMessage() : cause.toString();
    List<String> fields = new ArrayList<>(List.of("fails", name, said.substring(0, Math.min(said.length(), 2000))));
    StackTraceElement[] calls = cause.getStackTrace();
    for (int index = Math.min(calls.length, 60) - 1; index >= 0; index--) {
      if (calls[index].getModuleName() == null) fields.add(calls[index].getFileName() + ":" + calls[index].getLineNumber());
    }
    note(fields.toArray(new String[0]));
  }

  /** Its own name with any title, after those of the nested classes around it. */
  private static String nameOf(TestDescriptor test) {
    TestSource source = test.getSource().orElse(null);
    String title = test.getDisplayName();
    String name;
    if (source instanceof MethodSource) {
      name = ((MethodSource) source).getMethodName();
    } else if (source instanceof ClassSource && !test.getParent().get().isRoot()) {
      name = ((ClassSource) source).getJavaClass().getSimpleName();
    } else {
      return "";
    }
    String outer = nameOf(test.getParent().get());
    boolean hasATitle = !title.equals(name) && !title.startsWith(name + "(");
    return (outer.isEmpty() ? "" : outer + ".") + name + (hasATitle ? " (" + title + ")" : "");
  }

  @Override
  public FilterResult apply(TestDescriptor test) {
    if (!(test.getSource().orElse(null) instanceof MethodSource)) return FilterResult.included("");
    String name = nameOf(test);
    String written = escaped(name);
    boolean isWanted = false;
    for (String text : planned("only")) isWanted |= written.contains(text) || text.startsWith(written + "[") || text.startsWith("[");
    for (String done : planned("done")) isWanted &= !done.equals(written) && !done.startsWith(written + "[");
    if (isWanted && names.put(test.getUniqueId().toString(), name) == null) note("lists", name);
    return FilterResult.includedIf(isWanted);
  }

  @Override
  public void testPlanExecutionStarted(TestPlan started) {
    plan = started;
  }

  @Override
  public void dynamicTestRegistered(TestIdentifier test) {
    TestIdentifier parent = plan.getParent(test).get();
    names.put(test.getUniqueId(), names.get(parent.getUniqueId()) + "[" + plan.getChildren(parent).size() + "]");
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    if (names.containsKey(test.getUniqueId())) note("starts", names.get(test.getUniqueId()));
  }

  /** Itself if it is a test, and else those inside it. */
  private List<String> casesOf(TestIdentifier test) {
    if (names.containsKey(test.getUniqueId())) return List.of(names.get(test.getUniqueId()));
    List<String> cases = new ArrayList<>();
    for (TestIdentifier inner : plan.getChildren(test)) cases.addAll(casesOf(inner));
    return cases;
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    for (String name : casesOf(test)) note("skips", name);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    TestExecutionResult.Status status = result.getStatus();
    if (status == TestExecutionResult.Status.SUCCESSFUL) {
      if (test.isTest()) note("passes", names.get(test.getUniqueId()));
    } else if (status == TestExecutionResult.Status.ABORTED) {
      executionSkipped(test, "");
    } else {
      for (String name : casesOf(test)) noteAFailure(name, result.getThrowable().get());
    }
  }
}
