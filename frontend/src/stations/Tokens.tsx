import { TokenList } from "@/account/TokenList";
import { api, at } from "@/api/client";
import { Panel } from "@/components/Page";
import { text } from "@/text";
import type { Station } from "./definition";

export function Tokens({ station }: { station: Station }) {
  const { data: tokens } = api.useSuspenseQuery("get", "/api/stations/{id}/tokens/", at(station.id));
  const make = api.useMutation("post", "/api/stations/{id}/tokens/");
  const revoke = api.useMutation("delete", "/api/station-tokens/{id}/");
  return (
    <Panel {...text.stations.tokens}>
      <TokenList
        tokens={tokens}
        made={make.data}
        onMake={(name, onSuccess) => make.mutate({ ...at(station.id), body: { name } }, { onSuccess })}
        onRevoke={(id) => revoke.mutate(at(id))}
      />
    </Panel>
  );
}
