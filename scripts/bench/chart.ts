const [ROW_HEIGHT_PX, LABEL_WIDTH_PX, PLOT_WIDTH_PX, TOP_MARGIN_PX] = [22, 330, 400, 34];

/** Renders one SVG bar per operation: the bridge's time divided by the fastest peer's, with a tick at the baseline. */
export function renderChart(
  rows: { operation: string; bridgeMedian: number; bestPeerMedian: number; baselineMedian?: number }[],
): string {
  const maxRatio = Math.max(1, ...rows.map(({ bridgeMedian, bestPeerMedian }) => bridgeMedian / bestPeerMedian));
  const getX = (ratio: number) => (LABEL_WIDTH_PX + (ratio / maxRatio) * PLOT_WIDTH_PX).toFixed(1);
  const height = TOP_MARGIN_PX + rows.length * ROW_HEIGHT_PX + 30;
  const bars = rows.map(({ operation, bridgeMedian, bestPeerMedian, baselineMedian }, index) => {
    const [y, ratio] = [TOP_MARGIN_PX + index * ROW_HEIGHT_PX, bridgeMedian / bestPeerMedian];
    const tick = baselineMedian
      ? `<path d="M${getX(baselineMedian / bestPeerMedian)} ${y}v18" stroke="#111" stroke-width="2"/>`
      : "";
    return `<text x="${LABEL_WIDTH_PX - 8}" y="${y + 13}" text-anchor="end">${operation}</text>
<path d="M${LABEL_WIDTH_PX} ${y + 9}H${getX(ratio)}" stroke="${ratio <= 0.5 ? "#2a7ab9" : "#d9822b"}" stroke-width="14"/>${tick}
<text x="${Number(getX(Math.max(ratio, (baselineMedian ?? 0) / bestPeerMedian))) + 6}" y="${y + 13}">${ratio.toFixed(2)}</text>`;
  });
  const renderGridLine = (ratio, label) =>
    `<path d="M${getX(ratio)} ${TOP_MARGIN_PX - 6}V${height - 28}" stroke="#999" stroke-dasharray="3"/><text x="${getX(ratio)}" y="${TOP_MARGIN_PX - 12}" text-anchor="middle">${label}</text>`;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${LABEL_WIDTH_PX + PLOT_WIDTH_PX + 50} ${height}" font-family="sans-serif" font-size="12">
<title>The bridge's time as a share of the fastest peer's</title>
<rect width="100%" height="100%" fill="#fff"/>
${renderGridLine(0.5, "half")}${renderGridLine(1, "the fastest peer")}
${bars.join("\n")}
<text x="${LABEL_WIDTH_PX}" y="${height - 8}">Bars: jev-bridge. Black ticks: bare CDP. Shorter is faster.</text>
</svg>
`;
}
