/**
 * The pool's owner: a system that applies its own template to each Node. {@code Ownership} says
 * which keys are the owner's, and one class for each owner says how it shows that on a Node. Pure:
 * no I/O, clock or thread.
 */
@NullMarked
package io.nodeprime.model.owner;

import org.jspecify.annotations.NullMarked;
