/** {@code waive}, against real agents and dead ones. */
package io.nodeprime.e2e.waive;
