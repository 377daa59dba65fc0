import { IconPhoto } from "@tabler/icons-react";
import { useProject } from "@/app/session";
import { EmptyState } from "@/components/EmptyState";
import { ButtonLink } from "@/components/links";
import { text } from "@/text";

export function NoImages() {
  const { can, params } = useProject();
  return (
    <EmptyState icon={IconPhoto} {...text.data.images.none}>
      {can("manage_data") && (
        <ButtonLink to="/projects/$projectId/import" params={params}>
          {text.data.images.import}
        </ButtonLink>
      )}
    </EmptyState>
  );
}
