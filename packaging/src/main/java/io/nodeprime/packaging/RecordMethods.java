package io.nodeprime.packaging;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * Spells out the {@code equals}, {@code hashCode} and {@code toString} of records. javac leaves
 * them to be generated at their first call, in every process, and no start-up cache keeps what is
 * generated.
 */
final class RecordMethods extends ClassVisitor {
  private static final String GENERATOR = "java/lang/runtime/ObjectMethods";
  private static final Type OBJECTS = Type.getType(Objects.class);
  private static final Type BUILDER = Type.getType(StringBuilder.class);

  RecordMethods(ClassVisitor next) {
    super(Opcodes.ASM9, next);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    if (!List.of("equals", "hashCode", "toString").contains(name)) {
      return next;
    }
    return new GeneratorAdapter(Opcodes.ASM9, next, access, name, descriptor) {
      /** The generator is given the record, its fields' names, and a getter for each field. */
      @Override
      public void visitInvokeDynamicInsn(String call, String type, Handle by, Object... given) {
        if (!by.getOwner().equals(GENERATOR)) {
          super.visitInvokeDynamicInsn(call, type, by, given);
          return;
        }
        List<Handle> fields = Arrays.stream(given).skip(2).map(Handle.class::cast).toList();
        Type record = (Type) given[0];
        switch (call) {
          case "equals" -> writeEquals(this, record, fields);
          case "hashCode" -> writeHashCode(this, record, fields);
          default -> writeToString(this, record, fields);
        }
      }
    };
  }

  /** {@code other instanceof R && Objects.equals(this.a, other.a) && ...} */
  private static void writeEquals(GeneratorAdapter code, Type record, List<Handle> fields) {
    Label different = code.newLabel();
    code.pop2();
    code.loadArg(0);
    code.instanceOf(record);
    code.ifZCmp(GeneratorAdapter.EQ, different);
    for (Handle field : fields) {
      code.loadThis();
      getBoxed(code, record, field);
      code.loadArg(0);
      code.checkCast(record);
      getBoxed(code, record, field);
      code.invokeStatic(OBJECTS, Method.getMethod("boolean equals(Object, Object)"));
      code.ifZCmp(GeneratorAdapter.EQ, different);
    }
    code.push(true);
    code.returnValue();
    code.mark(different);
    code.push(false);
  }

  /** {@code hash = 31 * hash + Objects.hashCode(field)}, from 0, as the JDK has it. */
  private static void writeHashCode(GeneratorAdapter code, Type record, List<Handle> fields) {
    code.pop();
    code.push(0);
    for (Handle field : fields) {
      code.push(31);
      code.math(GeneratorAdapter.MUL, Type.INT_TYPE);
      code.loadThis();
      getBoxed(code, record, field);
      code.invokeStatic(OBJECTS, Method.getMethod("int hashCode(Object)"));
      code.math(GeneratorAdapter.ADD, Type.INT_TYPE);
    }
  }

  /** {@code R[a=1, b=2]} */
  private static void writeToString(GeneratorAdapter code, Type record, List<Handle> fields) {
    Method append = Method.getMethod("StringBuilder append(Object)");
    code.pop();
    code.newInstance(BUILDER);
    code.dup();
    code.push(record.getClassName().replaceFirst(".*[.$]\\d*", "") + "[");
    code.invokeConstructor(BUILDER, Method.getMethod("void <init>(String)"));
    String separator = "";
    for (Handle field : fields) {
      code.push(separator + field.getName() + "=");
      code.invokeVirtual(BUILDER, append);
      code.loadThis();
      getBoxed(code, record, field);
      code.invokeVirtual(BUILDER, append);
      separator = ", ";
    }
    code.push("]");
    code.invokeVirtual(BUILDER, append);
    code.invokeVirtual(BUILDER, Method.getMethod("String toString()"));
  }

  private static void getBoxed(GeneratorAdapter code, Type record, Handle field) {
    Type type = Type.getType(field.getDesc());
    code.getField(record, field.getName(), type);
    code.valueOf(type);
  }
}
