import { call } from "../api/client";
import type { Rubric } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { Failure } from "../shell/Failure";
import { Words } from "../text/Text";
import { categories, formatShare } from "./describe";

const load = () => call("listRubrics");

export function Rubrics() {
  const { data, failure } = useQuery(load);
  return (
    <>
      <p class="quiet">What a model judge checks in each kind of work, with each check’s weight.</p>
      <Failure text={failure} />
      <div class="rubrics">
        {data?.map((rubric) => (
          <Checks key={rubric.category} rubric={rubric} />
        ))}
      </div>
    </>
  );
}

function Checks({ rubric: { category, version, checks } }: { rubric: Rubric }) {
  const total = checks.reduce((sum, { weight }) => sum + weight, 0);
  return (
    <section class="card" aria-label={categories[category]}>
      <h2>
        {categories[category]} <span class="quiet">version {version}</span>
      </h2>
      <ul class="findings">
        {checks.map(({ id, question, weight }) => (
          <li key={id}>
            <span class="quiet">{formatShare(weight / total)}</span> <Words text={question} />
          </li>
        ))}
      </ul>
    </section>
  );
}
