// Times Camunda's DMN engine on the table that crates/dmn/benches/tables.rs sends, and prints
// nanoseconds an evaluation.

import org.camunda.bpm.dmn.engine.DmnDecision;
import org.camunda.bpm.dmn.engine.DmnEngine;
import org.camunda.bpm.dmn.engine.DmnEngineConfiguration;
import org.camunda.bpm.engine.variable.VariableMap;
import org.camunda.bpm.engine.variable.Variables;

public final class CamundaDecisions {
  private static final int CATEGORIES = 5;
  // Long enough for the JVM to compile the hot code; only the best round counts.
  private static final long NANOS = 15_000_000_000L;

  public static void main(String[] arguments) {
    int rules = Integer.parseInt(arguments[0]);
    DmnEngine engine = DmnEngineConfiguration.createDefaultDmnEngineConfiguration().buildEngine();
    DmnDecision decision = engine.parseDecision("band", System.in);
    VariableMap[] inputs = new VariableMap[rules];
    for (int rule = 0; rule < rules; rule++) {
      inputs[rule] = Variables.createVariables()
          .putValue("amount", rule / CATEGORIES * 100 + 50)
          .putValue("category", "category " + rule % CATEGORIES);
    }
    int evaluations = Math.max(10, 1000 / rules);
    long best = Long.MAX_VALUE;
    int rule = 0;
    for (long start = System.nanoTime(); System.nanoTime() - start < NANOS; ) {
      long round = System.nanoTime();
      for (int count = 0; count < evaluations; count++, rule = (rule + 1) % rules) {
        if (engine.evaluateDecision(decision, inputs[rule]).<Integer>getSingleEntry() != rule) {
          throw new IllegalStateException("the wrong rule matched");
        }
      }
      best = Math.min(best, System.nanoTime() - round);
    }
    System.out.println(best / evaluations);
  }
}
