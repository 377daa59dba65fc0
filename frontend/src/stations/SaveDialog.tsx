import { Text, TextInput } from "@mantine/core";
import { api, ApiError, at, type Schemas } from "@/api/client";
import { queryClient } from "@/api/queries";
import { TextLink } from "@/components/links";
import { Dialog } from "@/data/Dialog";
import { text } from "@/text";
import type { Definition, Station } from "./definition";
import { stationRoute } from "./routes";

/** `base` is the revision that the changes began from. */
export type Edit = { base: number; definition: Definition };
type Props = { station: Station; edit: Edit; onSaved: () => void; onClose: () => void };

const words = text.stations.save;

export function SaveDialog({ station, edit, onSaved, onClose }: Props) {
  const reload = () => queryClient.invalidateQueries(api.queryOptions("get", "/api/stations/{id}/", at(station.id)));
  const save = api.useMutation("put", "/api/stations/{id}/", {
    meta: { ownError: true },
    onError: reload,
    async onSuccess() {
      await reload();
      onSaved();
      onClose();
    },
  });
  const conflict = (save.error as unknown) instanceof ApiError && (save.error as unknown as ApiError).status === 409;
  const base = conflict ? station.revision.number : edit.base;
  return (
    <Dialog
      title={words.title}
      hint={words.hint}
      action={conflict ? words.anyway : text.app.save}
      danger={conflict}
      request={save}
      onClose={onClose}
      onSubmit={(field) =>
        save.mutate({
          ...at(station.id),
          body: { definition: edit.definition, base, note: field("note") } as Schemas["StationChangeRequest"],
        })
      }
    >
      <TextInput name="note" label={words.note} maxLength={500} data-autofocus />
      {conflict && (
        <Text size="sm">
          {words.conflict}{" "}
          <TextLink from={stationRoute.fullPath} to="." target="_blank">
            {words.theirs}
          </TextLink>
        </Text>
      )}
    </Dialog>
  );
}
