import { notifications } from "@mantine/notifications";
import { MutationCache, QueryClient } from "@tanstack/react-query";
import { ApiError } from "./client";

declare module "@tanstack/react-query" {
  interface Register {
    /** `ownError`: the form shows the error itself. `quiet`: nothing needs loading again afterwards. */
    mutationMeta: { ownError?: boolean; quiet?: boolean };
  }
}

/** After any change, what is on screen loads again, so that no page has to know what it affects. */
export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // The server is often on this computer or this network, where the browser's idea of "offline" means nothing.
    queries: {
      networkMode: "always",
      retry: (count, error) => count < 2 && error instanceof ApiError && [0, 503].includes(error.status),
    },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onSuccess(_data, _variables, _context, mutation) {
      if (!mutation.meta?.quiet) void queryClient.invalidateQueries();
    },
    onError(error, _variables, _context, mutation) {
      if (!mutation.meta?.ownError) notifications.show({ color: "red", message: error.message, autoClose: 10_000 });
    },
  }),
});
