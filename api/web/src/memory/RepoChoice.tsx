import { call } from "../api/client";
import { useQuery } from "../api/useQuery";
import { Select } from "../shell/Select";
import { may } from "../state/access";
import { projectName } from "../text/format";

interface Props {
  /** What no repository is called. */
  none: string;
  /** Some to offer beside the folders that deckd knows. */
  known?: (string | undefined)[];
  value: string;
  onChange: (repo: string) => void;
}

const loadFolders = async () => (may("chatOptions") ? (await call("chatOptions")).folders : []);

export function RepoChoice({ none, known = [], value, onChange }: Props) {
  const folders = useQuery(loadFolders).data ?? [];
  const options = [...new Set([...folders, ...known, value])].flatMap((path) =>
    path ? [[path, `${projectName(path)} · ${path}`] as const] : [],
  );
  return <Select label="Repository" value={value} options={[["", none], ...options]} onChange={onChange} />;
}
