/** The command line of a PowerShell that reads no profile and calls nobody. */
export const POWERSHELL = [
  "POWERSHELL_TELEMETRY_OPTOUT=1",
  "POWERSHELL_UPDATECHECK=Off",
  "DOTNET_EnableDiagnostics=0",
  "pwsh",
  "-NoLogo",
  "-NoProfile",
];
