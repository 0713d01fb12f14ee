/** The commands for laptops and pipelines: parse, call, print. */
@NullMarked
package io.nodeprime.admin.cli;

import org.jspecify.annotations.NullMarked;
