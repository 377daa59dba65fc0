import { Modal } from "@mantine/core";
import { api, at, type Schemas } from "@/api/client";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import { TokenList } from "./TokenList";

/** Someone else's tokens, for an administrator. */
export function AccountTokens({ account, onClose }: { account: Schemas["Account"]; onClose(): void }) {
  const params = { path: { id: account.id }, query: { limit: 1000 } };
  const { data, error } = api.useQuery("get", "/api/accounts/{id}/tokens/", { params });
  const revoke = api.useMutation("delete", "/api/tokens/{id}/");
  return (
    <Modal opened onClose={onClose} size="lg" title={text.account.tokens.of(account.name)}>
      <Refusal error={error} />
      {data && <TokenList tokens={data.results} onRevoke={(id) => revoke.mutate(at(id))} />}
    </Modal>
  );
}
