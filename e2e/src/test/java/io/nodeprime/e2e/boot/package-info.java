/** The built packages in real images and real boots. scripts/test-boot runs these, as root. */
@NullMarked
package io.nodeprime.e2e.boot;

import org.jspecify.annotations.NullMarked;
