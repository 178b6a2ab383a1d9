import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Price } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { formatCount } from "../text/format";
import { Words } from "../text/Text";

const rates = [
  ["input", "Input"],
  ["output", "Output"],
  ["cache_write", "Cache write"],
  ["cache_write_1h", "For an hour"],
  ["cache_read", "Cache read"],
] as const;

const loadPrices = () => call("listPrices");

export function Prices() {
  const [open, setOpen] = useState(false);
  return (
    <section class="card" aria-labelledby="prices-title">
      <h2 id="prices-title">Prices</h2>
      <p class="quiet">
        US dollars for a million tokens. To add or change one, see <code>deckctl prices --help</code>.
      </p>
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        {open ? "Hide prices" : "Show prices"}
      </button>
      {open && <PriceTable />}
    </section>
  );
}

function conditions({ tier, above, from }: Price): string {
  return [tier, above && `above ${formatCount(above)} tokens`, from && `from ${from}`].filter(Boolean).join(" · ");
}

function PriceTable() {
  const { data, failure } = useQuery(loadPrices);
  const [filter, setFilter] = useState("");
  const shown = data?.filter(({ model }) => model.toLowerCase().includes(filter.trim().toLowerCase()));
  return (
    <>
      {failure && <p class="failure">{failure}</p>}
      <input
        type="search"
        aria-label="Filter models"
        placeholder="Filter models"
        onInput={(event) => setFilter(event.currentTarget.value)}
      />
      <div class="scrolls short" role="group" aria-label="Price table" tabIndex={0}>
        <table class="figures">
          <thead>
            <tr>
              <th scope="col">Model</th>
              {rates.map(([, name]) => (
                <th scope="col">{name}</th>
              ))}
              <th scope="col" class="words">
                Source
              </th>
            </tr>
          </thead>
          <tbody>
            {shown?.map((price) => (
              <tr>
                <th scope="row">
                  <Words text={price.model} /> <small class="quiet">{conditions(price)}</small>
                </th>
                {rates.map(([rate]) => (
                  <td>{price[rate] ?? <span class="unknown">unknown</span>}</td>
                ))}
                <td class="words quiet">{[price.source, price.checked].filter(Boolean).join(", ")}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {shown?.length === 0 && <p class="quiet">No such model has a price.</p>}
    </>
  );
}
