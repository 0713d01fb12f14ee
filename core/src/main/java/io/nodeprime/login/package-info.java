/** Kubeconfigs, exec plugins, TLS and proxies: all that it takes to reach an API server. */
@NullMarked
package io.nodeprime.login;

import org.jspecify.annotations.NullMarked;
